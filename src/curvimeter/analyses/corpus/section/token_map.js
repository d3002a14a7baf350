// Find a token on the map. Users' text enters the page only as text nodes, and Plotly's as entities.
const DRAWN = 2500;
const escaped = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
const visible = (text) => text.replace(/^ /, "␣").replaceAll("\n", "↵").replaceAll("\t", "⇥");
const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(3);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

for (const box of document.querySelectorAll(".explorer")) {
  box.hidden = false;
  const map = JSON.parse(box.querySelector("script").textContent);
  const [search, plot, found] = ["input", ".plot", ".found"].map((part) => box.querySelector(part));
  const byFrequency = map.text.map((_, at) => at).sort((a, b) => map.frequency[b] - map.frequency[a]);
  const reach = Math.max(0.05, ...byFrequency.slice(0, DRAWN).map((at) => Math.abs(map.kappa[at])));

  const points = (nodes, marker) => ({
    x: nodes.map((at) => map.x[at]),
    y: nodes.map((at) => map.y[at]),
    customdata: nodes,
    hovertext: nodes.map((at) => `${escaped(visible(map.text[at]))}: κ ${signed(map.kappa[at])}`),
    hoverinfo: "text",
    mode: "markers",
    marker: { color: nodes.map((at) => map.kappa[at]), coloraxis: "coloraxis", ...marker },
  });

  const draw = (chosen) => {
    const traces = [points(byFrequency.slice(0, DRAWN), { size: 5, opacity: chosen === undefined ? 0.9 : 0.3 })];
    if (chosen !== undefined) {
      const [near] = map.near[chosen];
      const spokes = (axis) => near.flatMap((at) => [axis[chosen], axis[at], null]);
      const ring = { color: "black", width: 1 };
      traces.push(
        { x: spokes(map.x), y: spokes(map.y), mode: "lines", hoverinfo: "skip", line: { color: "#555", width: 0.7 } },
        points(near, { size: 9, line: ring }),
        points([chosen], { size: 17, symbol: "star", line: ring }),
      );
    }
    const colorscale = [[0, "#0072B2"], [0.5, "#c8c8c8"], [1, "#D55E00"]];
    const colorbar = { title: { text: "mean κ" }, thickness: 12 };
    const layout = {
      showlegend: false,
      font: { size: 13 },
      margin: { l: 40, r: 0, t: 30, b: 30 },
      coloraxis: { colorscale, cmin: -reach, cmax: reach, colorbar },
      uirevision: "kept",
    };
    const modeBarButtons = [["zoom2d", "pan2d", "resetScale2d"]];
    return Plotly.react(plot, traces, layout, { responsive: true, displaylogo: false, modeBarButtons });
  };

  const button = (at) => {
    const made = element("button", visible(map.text[at]));
    made.addEventListener("click", () => show(at, []));
    return made;
  };

  function show(chosen, others) {
    const [near, kappa, count] = map.near[chosen];
    const facts = ` occurs ${map.frequency[chosen].toLocaleString("en")} times. Its ${map.degree[chosen]} edges have a mean curvature of ${signed(map.kappa[chosen])}. Its commonest neighbours:`;
    const rows = near.map((at, place) => element("li", button(at), ` κ ${signed(kappa[place])}, ${count[place]} times`));
    found.replaceChildren(element("p", element("code", visible(map.text[chosen])), facts), element("ul", ...rows));
    if (others.length) found.append(element("p", "Also found: ", ...others.map(button)));
    draw(chosen);
  }

  search.addEventListener("input", () => {
    const plain = (text) => text.trim().normalize().toLowerCase();
    const wanted = plain(search.value);
    const rank = (at) => (map.text[at].trim() === search.value.trim() ? 0 : plain(map.text[at]) === wanted ? 1 : 2);
    const matches = wanted ? byFrequency.filter((at) => plain(map.text[at]).includes(wanted)) : [];
    const [best, ...others] = matches.sort((a, b) => rank(a) - rank(b));
    if (best !== undefined) return show(best, others.slice(0, 10));
    found.replaceChildren(wanted ? "No token of the graph holds that. Rare words are cut into pieces, so try a part." : "");
    draw();
  });
  draw().then(() => plot.on("plotly_click", (event) => show(event.points[0].customdata, [])));
}
