"""Learning from proof: verified entries, briefs, skills and what came of using them."""
