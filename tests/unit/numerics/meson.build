# The oracle's arithmetic against MPFR.
