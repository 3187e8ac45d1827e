"""AnalysisService: advice for a position, and the review of a match."""
