"""The calls of AnalysisService."""
