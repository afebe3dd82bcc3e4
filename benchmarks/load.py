"""Server time for one switch beside the baseline's, then a lecture hall on one process."""

import argparse
import asyncio
import random
import time

import numpy as np
import psutil

from benchmarks.harness import Server, our_query, serve, serve_baseline
from benchmarks.student import Student

QUERY = "example=kucing&lang=en"
PERIOD = 2  # seconds between one student's switches
MOST_STUDENTS, MOST_SECONDS = 250, 900


def cpu_ms(server: Server) -> float:
    return 1000 * sum(psutil.Process(server.process.pid).cpu_times()[:2])


def megabytes(server: Server) -> int:
    return round(psutil.Process(server.process.pid).memory_info().rss / 1e6)


async def server_time(server: Server, query: str, flips: int = 100) -> float:
    student = await Student.join(server.port, query)
    for _ in range(5):
        await student.flip()
    start = cpu_ms(server)
    for _ in range(flips):
        await student.flip()
    await asyncio.sleep(0.3)  # whatever the server does after replying counts too
    await student.socket.close()
    return (cpu_ms(server) - start) / flips


async def lecture(server: Server, count: int, seconds: int) -> None:
    students = await asyncio.gather(*(Student.join(server.port, QUERY) for _ in range(count)))
    waits: list[float] = []
    memory: list[int] = []
    chance, start = random.Random(0), time.perf_counter()

    async def attend_class(student: Student) -> None:
        for due in np.arange(chance.uniform(0, PERIOD), seconds, PERIOD):
            await asyncio.sleep(start + due - time.perf_counter())
            await student.flip()
            waits.append(1000 * (time.perf_counter() - start - due))  # from when it was due, so delays add up
            if time.perf_counter() > start + seconds + 30:
                raise TimeoutError

    async def watch_memory() -> None:
        for _ in range(10):
            await asyncio.sleep(seconds / 10)
            memory.append(megabytes(server))

    outcomes = await asyncio.gather(*map(attend_class, students), watch_memory(), return_exceptions=True)
    await asyncio.gather(*(student.socket.close() for student in students))
    p50, p95, worst = np.percentile(waits, (50, 95, 100))
    errors = sum(isinstance(outcome, BaseException) for outcome in outcomes)
    errors += server.log.read_text().count("Traceback")
    print(f"{count} students, {seconds} s, {len(waits)} switches, {errors} errors:", end=" ")
    print(f"median {p50:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms")
    print(f"memory at each tenth of the run, MB: {memory}")


async def main(count: int, seconds: int) -> None:
    with serve() as ours:
        with serve_baseline() as baseline:
            # Small boards are cached, so a larger one shows the cost of computing each afresh.
            for tokens, query in ((6, QUERY), (32, our_query(32))):
                theirs, mine = await server_time(baseline, f"n={tokens}"), await server_time(ours, query)
                ratio = f"1/{theirs / mine:.1f} (target 1/6)"
                print(
                    f"server time a switch, {tokens} tokens: {mine:.1f} ms against {theirs:.0f} ms = {ratio}"
                )
        await lecture(ours, count, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    if not (0 < options.students <= MOST_STUDENTS and PERIOD <= options.seconds <= MOST_SECONDS):
        parser.error(f"at most {MOST_STUDENTS} students, for {PERIOD} to {MOST_SECONDS} seconds")
    asyncio.run(main(options.students, options.seconds))
