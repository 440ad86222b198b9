// What Grafana shows in tables and stats, by its own code: node shown.cjs FOLDER < panels.json
//
// The input is a list of {panel, results}, with Prometheus' instant result for each refId. FOLDER is from
// .ci/grafana-schema. Only what Grafana keeps in its server and its app is written out here: the frames that
// the server makes of a result, the list of standard options, and the variables in a link.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");

const folder = path.resolve(process.argv[2]);
const load = Module.createRequire(path.join(folder, "package.json"));

const { window } = new (load("jsdom").JSDOM)("", { url: "http://localhost/" });
for (const [name, value] of Object.entries({ window, document: window.document, navigator: window.navigator })) {
  Object.defineProperty(globalThis, name, { value, configurable: true });
}
const grafana = load("@grafana/data");
const { lastValueFrom } = load("rxjs");
const { transformV2 } = load("./prometheus/dist/cjs/result_transformer.cjs");

const theme = grafana.createTheme();
grafana.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(grafana.standardTransformers))].map((each) => ({
    id: each.id,
    name: each.name,
    transformation: async () => each,
  })),
);

const isNumber = (field) => field.type === grafana.FieldType.number;
const option = (id, process, shouldApply = () => true) => ({ id, path: id, name: id, process, shouldApply });
const OPTIONS = [
  ...["unit", "displayName", "noValue"].map((id) => option(id, grafana.stringOverrideProcessor)),
  ...["min", "max", "decimals"].map((id) => option(id, grafana.numberOverrideProcessor, isNumber)),
  option("color", grafana.identityOverrideProcessor),
  option("links", grafana.dataLinksOverrideProcessor),
  option("mappings", grafana.valueMappingsOverrideProcessor),
  option("thresholds", grafana.thresholdsOverrideProcessor),
];

// A frame for each series, and one with no fields where there is none.
function framesOf({ refId, legendFormat }, result) {
  const frames = result.map(({ metric, value: [seconds, value] }) => {
    const displayNameFromDS = legendFormat?.replace(/\{\{(\w+)\}\}/g, (_, label) => metric[label] ?? "");
    return [
      { name: "Time", type: "time", values: [1000 * seconds] },
      { name: "Value", type: "number", labels: metric, config: { displayNameFromDS }, values: [Number(value)] },
    ];
  });
  return (frames.length ? frames : [[]]).map((fields) => grafana.createDataFrame({ refId, fields }));
}

function replaceVariables(text, scoped) {
  const { frame, field, rowIndex } = scoped?.__dataContext?.value ?? {};
  const sources = {
    "__data.fields": () => grafana.getFieldDisplayValuesProxy({ frame, rowIndex }),
    "__field.labels": () => field.labels,
  };
  return text
    .replace("${inspector:raw}", "")
    .replace(/\$\{(__\w+\.\w+)\.(\w+):percentencode\}/g, (_, source, name) =>
      encodeURIComponent(String(sources[source]()[name])),
    );
}

async function show({ panel, results }) {
  const { targets, fieldConfig, transformations = [] } = panel;
  for (const { id } of transformations) {
    grafana.standardTransformersRegistry.get(id); // Grafana passes over one that it does not know.
  }
  const response = { data: targets.flatMap((target) => framesOf(target, results[target.refId])) };
  const queried = transformV2(response, { targets, app: "dashboard" }, {}).data;
  const transformed = await lastValueFrom(grafana.transformDataFrame(transformations, queried));
  const fieldConfigRegistry = new grafana.FieldConfigOptionsRegistry(() => OPTIONS);
  const shared = { fieldConfig, replaceVariables, theme, timeZone: "utc" };
  const data = grafana.applyFieldOverrides({ ...shared, data: transformed, fieldConfigRegistry });
  return panel.type === "table" ? data.map(table) : tiles({ ...shared, data, ...panel.options });
}

function table(frame) {
  return frame.fields.map((field) => ({
    heading: grafana.getFieldDisplayName(field, frame),
    cells: field.values.map((value) => grafana.formattedValueToString(field.display(value))),
    links: field.values.flatMap((_, row) => field.getLinks({ valueRowIndex: row }).map((link) => link.href)),
  }));
}

function tiles(options) {
  return grafana.getFieldDisplayValues(options).map(({ display, getLinks }) => ({
    name: display.title,
    text: grafana.formattedValueToString(display),
    links: (getLinks?.() ?? []).map((link) => link.href),
  }));
}

Promise.all(JSON.parse(fs.readFileSync(0, "utf8")).map(show)).then((shown) => console.log(JSON.stringify(shown)));
