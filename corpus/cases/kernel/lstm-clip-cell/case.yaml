guards: LSTM with clip set and a cell state beyond the clip
grade: arguable
symptom: wrong-value
key_ops: [LSTM]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: closed as stale, not confirmed; the Python reference gives a third value
report: https://github.com/microsoft/onnxruntime/issues/27224
