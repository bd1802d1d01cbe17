"""Threads load documents, keep one in fifty, and then idle, as a service does after a batch."""
import threading
import time

kept: list[list[bytes]] = []
loaded = threading.Barrier(4)


def load(number: int) -> None:
    documents = [bytes([number]) * (600 + index * 37 % 5000) for index in range(24000)]
    loaded.wait()
    kept.append([documents[index] for start in range(499, 24000, 500) for index in range(start - 9, start + 1)])


threads = [threading.Thread(target=load, args=(number,)) for number in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
time.sleep(1)
with open("/proc/self/status", encoding="ascii") as status:
    print(*(line for line in status if line.startswith("VmRSS")))
