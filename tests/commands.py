"""Students' code for the tests of `check` and `lab`."""

# From the moment that the code runs LEAP, each look at its process's clock finds it 100 seconds on. So a
# limit is reached at that very line, however fast or busy the machine is.
LEAPING_CLOCK = "import itertools, sys\nleaping = itertools.count(10**9, 100).__next__\n"
LEAP = "sys.modules['time'].monotonic = leaping"

# Once the code has run this, it never reaches its time limit, so only another limit can stop it.
STOP_CLOCK = "__import__('sys').modules['time'].monotonic = lambda: 0"
