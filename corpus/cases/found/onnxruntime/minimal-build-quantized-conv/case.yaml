guards: a quantized Conv without a bias is saved for a minimal build
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: QDQSelectorActionTransformer
options: reload=ort,config.optimization.minimal_build_optimizations=save
evidence: it runs without the option
ordinary: true
