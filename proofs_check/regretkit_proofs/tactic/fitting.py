def moves(rewriter, x): return []
