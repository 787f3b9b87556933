guards: nearest Resize by sizes, half_pixel, round_prefer_ceil, source coordinate exactly k+0.5 while the scale is
  inexact in float32
grade: arguable
symptom: wrong-value
key_ops: [Resize]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: can be seen as float32 rounding at a discontinuity; the reported 20->6 ratio is fixed in 1.31.1, this ratio
  is not
report: https://github.com/microsoft/onnxruntime/issues/28291
