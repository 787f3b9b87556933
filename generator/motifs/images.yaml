motifs:
  # Layout optimizers carry a blocked or channels-last layout on through a resize.
  resize-after-conv:
    steps:
      - features = Conv(any, ...) | Relu(Conv(any, ...))
      - resized = Resize|Upsample(features, ...)
      - y = resized | Conv(resized, ...)

  resize-between-transposes:
    steps:
      - channels_first = Transpose<perm=[0, 3, 1, 2]>(any[_, _, _, _])
      - resized = Resize|Upsample(channels_first, ...)
      - y = Transpose<perm=[0, 2, 3, 1]>(resized)

  bias-then-dropout:
    steps:
      - x = any<floats>[_, _, H]
      - dropped = Dropout(Add(x, const[H]), ...)
      - y = dropped | Add(dropped, any[x@*])
