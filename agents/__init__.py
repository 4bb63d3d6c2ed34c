"""The learning rules. Nothing here knows of a world, a thread or a pixel.

The tabular functions are plain Python that numba can also compile, so a single step and the fast
loop run the same lines. Keep them to loops, tuples and `math`, and write `x * x` for `x**2`:
anything else may differ in the last bit once compiled. Keep `x if c else y` out of a `return`,
which from Python 3.12 becomes two, whose types numba may be unable to match.
"""
