// A server that keeps each request's buffers for a while, and one in fifty for good.
const kept = [];
const recent = [];
require("http")
  .createServer((request, response) => {
    for (let i = 0; i < 8; i++) recent.push(Buffer.alloc(9000 + 1000 * i, 1));
    if (recent.length >= 16000) {
      kept.push(recent.filter((_, index) => index % 50 === 0));
      recent.length = 0;
      // The second collection frees the buffers that the first found dead.
      global.gc();
      global.gc();
    }
    response.end("ok");
  })
  .listen(Number(process.argv[2]), "127.0.0.1");
