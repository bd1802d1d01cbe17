"""Loads pages in headless Chromium, and prints whatever is wrong with them.

    browser.py [--pictures] PAGE...

Each page is tried at desktop and phone widths, in light and dark, and in print.
With --pictures, each try is also saved as PAGE.TRY.png.
"""

import base64
import json
import os
import pathlib
import subprocess
import sys
import tempfile

TRIES = {
    "desktop": (1200, "screen", "light"),
    "phone": (340, "screen", "dark"),
    "print": (700, "print", "dark"),
}

# A label is at fault if it leaves its chart or the page, or meets another.
INSPECT = """(() => {
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push('clipped: the page');
  if (document.scripts.length) faults.push('script: in the page');
  for (const figure of document.querySelectorAll('figure')) {
    const frame = figure.getBoundingClientRect(), seen = [];
    for (const label of figure.querySelectorAll('text,span,figcaption,.xtitle,.ytitle')) {
      const box = label.getBoundingClientRect(), text = label.textContent;
      if (box.left < frame.left || box.right > frame.right || box.top < frame.top ||
          box.bottom > frame.bottom) faults.push('clipped: ' + text);
      for (const [other, otherText] of seen)
        if (box.left < other.right && other.left < box.right && box.top < other.bottom - 0.5 &&
            other.top < box.bottom - 0.5) faults.push(`overlap: ${otherText} and ${text}`);
      seen.push([box, text]);
    }
    for (const ticks of figure.querySelectorAll('.xticks,.field'))
      if (ticks.querySelectorAll('text').length < 2) faults.push('scale: under two ticks');
  }
  return faults;
})()"""


class Browser:
    """Speaks the DevTools protocol over a pair of pipes."""

    def __init__(self, profile):
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        flags = """--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run
            --disable-background-networking --disable-component-update --disable-sync
            --hide-scrollbars""".split() + ["--host-resolver-rules=MAP * ~NOTFOUND"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh",
             os.environ.get("CHROMIUM", "chromium"), f"--user-data-dir={profile}", *flags],
            stdin=their_input, stdout=their_output, stderr=subprocess.DEVNULL)
        os.close(their_input)
        os.close(their_output)
        self.input, self.output = our_input, our_output
        self.pending, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Log", "Runtime":
            self.call(domain + ".enable")

    def receive(self):
        while b"\0" not in self.pending:
            more = os.read(self.input, 1 << 20)
            if not more:
                sys.exit("Chromium ended early; set CHROMIUM if it is not on the PATH")
            self.pending += more
        message, self.pending = self.pending.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.output, json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.wait()


def faults_of(browser, page, pictures):
    browser.events.clear()
    browser.call("Page.navigate", url=page.as_uri())
    while not browser.seen("Page.loadEventFired"):
        browser.receive()
    for name, (width, media, scheme) in TRIES.items():
        browser.call("Emulation.setDeviceMetricsOverride",
                     width=width, height=800, deviceScaleFactor=1, mobile=False)
        browser.call("Emulation.setEmulatedMedia", media=media,
                     features=[{"name": "prefers-color-scheme", "value": scheme}])
        found = browser.call("Runtime.evaluate", expression=INSPECT, returnByValue=True)
        yield from (f"{name}: {fault}" for fault in found["result"]["value"])
        if pictures:
            picture = browser.call("Page.captureScreenshot", captureBeyondViewport=True)
            page.with_suffix(f".{name}.png").write_bytes(base64.b64decode(picture["data"]))
    for event in browser.seen("Network.requestWillBeSent"):
        if event["request"]["url"] not in (page.as_uri(), "data:,"):
            yield "request: " + event["request"]["url"]
    yield from ("console: " + event["entry"]["text"] for event in browser.seen("Log.entryAdded"))


def main():
    pages = [pathlib.Path(word).resolve() for word in sys.argv[1:] if word != "--pictures"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        faults = [f"{page.name}: {fault}" for page in pages
                  for fault in faults_of(browser, page, "--pictures" in sys.argv)]
        browser.close()
    sys.exit("\n".join(faults) or None)


main()
