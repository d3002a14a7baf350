# Receipts decide what is stale, and a stage's outputs appear only once they are whole.
rerun-triggers: [mtime]
ignore-incomplete: true
# The default solver takes longer to choose among a few jobs than they take to start.
scheduler: greedy
