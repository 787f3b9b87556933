- "*DFT input signal dimension must be greater than zero*"
# For a type without a kernel, the function body is inlined, and its Log takes no integers.
- "*Type Error*_inlfunc_ReduceLogSum_*of operator (Log)*"
