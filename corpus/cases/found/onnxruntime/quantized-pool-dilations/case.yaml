guards: a quantized AveragePool spells out its dilations
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: QDQSelectorActionTransformer
evidence: it runs unoptimized, and fails optimized
same_as: optimizer/qlinearavgpool-fusion-dilations
ordinary: true
