# %% [markdown]
# # Which edges of a graph are bridges, and is it curved beyond chance?
#
# The characters of *Les Misérables* are joined where they share a chapter.

# %%
import matplotlib.pyplot as plt
import networkx as nx

import curvimeter

novel = nx.les_miserables_graph()
result = curvimeter.graph_geometry(novel)
print(result.summary())

# %% [markdown]
# The table has a row for each edge. The most negative are the bridges between groups.

# %%
print(result.table.nsmallest(5, "ollivier")[["source", "target", "ollivier"]])
print(result.tests.loc[["mean", "share_positive", "gap"]].round(3))

# %% [markdown]
# A graph that was rewired at random has curved edges too, but no more than its own null has.

# %%
rewired = nx.double_edge_swap(nx.Graph(novel.edges), nswap=5000, max_tries=100_000, seed=0)
control = curvimeter.graph_geometry(rewired)
print(control.answer)

figure, axes = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
for column, (name, measured) in enumerate({"The novel": result, "Rewired": control}.items()):
    measured.plot("drawing", ax=axes[0, column]).set_title(name)
    measured.plot("histogram", ax=axes[1, column])
figure.savefig("graphs.png")

# %% [markdown]
# `save` writes what `curvimeter graph --report` would.

# %%
print(result.save("les-miserables"))
