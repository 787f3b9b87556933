guards: an int8 tensor is quantized with one scale and dequantized with one for each column
grade: firm
backend: ort 1.31.1
symptom: run-error
culprit: QDQS8ToU8Transformer
evidence: it runs unoptimized, and fails optimized
