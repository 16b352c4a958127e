"""Compiled loops, and the policies that decide when they compile and on how many threads they run.

Every kernel gives the same bits interpreted and compiled. To keep it so, widen each load with `np.int64` or
`np.float64`, multiply instead of using `**`, and leave logarithms to NumPy.
"""
