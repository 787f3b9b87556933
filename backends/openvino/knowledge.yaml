# An error that matches one of these states a deliberate limit, so its verdict is `unsupported`.
# A pattern is a shell glob, without regard to case.
refusals:
  - "*No conversion rule found*"
  - "*not supported*"
  - "*unsupported*"
  - "*not implemented*"
  - "*n't support*"
  - "*not support*"
  - "*only support*"
  - "*support* only*"
  - "*only * supported*"
  - "*must be constant*"
  - "*must be static*"
  - "*must be known*"
