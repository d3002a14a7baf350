# The default solver takes longer to choose among a few jobs than they take to start.
scheduler: greedy
