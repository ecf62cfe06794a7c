def curved_parts(rewriter, x): return []
def moves(rewriter, x): return []
