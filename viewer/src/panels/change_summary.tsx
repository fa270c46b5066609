/* Which runs are compared, and how the whole and each layer have changed. */
import type { Change, Comparison } from "../data";
import { usePage } from "../page";
import { Swatch } from "../widgets/cells";
import { colorOfChange, Difference, Sides } from "../widgets/change";

function Side({ name, paths }: { name: string; paths: string[] }) {
  return (
    <span class="side" title={paths.join("\n")}>
      <span class="faint">{name}</span> <bdi>{paths[0]}</bdi>
      {paths.length > 1 && ` and ${paths.length - 1} more`}
    </span>
  );
}

function Key({ change, meaning }: { change: Change; meaning: string }) {
  return (
    <>
      <i class="swatch" style={{ background: colorOfChange(change) }} />
      {meaning}{" "}
    </>
  );
}

export function ChangeSummary({ comparison }: { comparison: Comparison }) {
  const { layers, runs } = usePage().profile.data;
  const used = comparison.layers.filter(([before, after]) => before + after > 0);
  return (
    <section class="changes" aria-label="Changes">
      <div class="legend">
        <b>
          {comparison.metric} <Sides change={comparison.whole} />
        </b>
        {runs && <Side name="base:" paths={runs.base} />}
        {runs && <Side name="new:" paths={runs.new} />}
      </div>
      <div class="legend">
        {comparison.layers.map(
          (change, layer) =>
            used.length > 1 &&
            change[0] !== change[1] && (
              <span>
                <Swatch layer={layer} />
                {layers[layer].name} <Difference change={change} />
              </span>
            ),
        )}
        <span class="whole">
          <Key change={[1, 4, true, 0]} meaning="more" />
          <Key change={[4, 1, true, 0]} meaning="less" />
          <Key change={[1, 1, false, 0]} meaning="noise" />
        </span>
      </div>
    </section>
  );
}
