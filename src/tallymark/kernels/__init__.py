"""The primitives, and the policies that decide when they compile and on how many threads they run.

A primitive is defined in NumPy, and its loop gives the same bits. To keep it so, a loop widens each load with
`np.int64` or `np.float64` and adds in the order that `lanes` describes.
"""
