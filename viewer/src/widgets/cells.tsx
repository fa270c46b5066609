/* The small things that tables, tips and headings are made of. */
import { amount, count, percent } from "../numbers";
import { usePage } from "../page";

export function Swatch({ layer }: { layer: number }) {
  const { name, color } = usePage().profile.data.layers[layer];
  return <i class="swatch" title={name} style={{ background: color }} />;
}

/** A cost and its share of the selection or of `whole`, over a bar in the colours of `layers`. */
export function Share(props: { value?: number; layers?: number[]; whole?: number }) {
  const { profile, selection } = usePage();
  const { value = 0, layers, whole = selection.total } = props;
  if (value === 0) return null;
  const width = (part: number) => `${Math.min((100 * part) / whole, 100)}%`;
  return (
    <data class="share" value={value}>
      <span class="bar">
        {layers?.map(
          (part, layer) =>
            part > 0 && (
              <i style={{ width: width(part), background: profile.data.layers[layer].color }} />
            ),
        ) ?? <i style={{ width: width(value) }} />}
      </span>
      <span>{percent(value, whole)}</span>{" "}
      <span class="faint">{amount(value, selection.metric)}</span>
    </data>
  );
}

export function Count({ value }: { value: number | null }) {
  return value === null ? null : <data value={value}>{count(value)}</data>;
}

export function Tabs(props: {
  tabs: { id: string; title: string }[];
  current: string;
  onChoice: (id: string) => void;
}) {
  return (
    <div class="tabs" role="tablist">
      {props.tabs.map(({ id, title }) => (
        <button
          key={id}
          role="tab"
          aria-selected={id === props.current}
          onClick={() => props.onChoice(id)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}

/** Whether a click adds to what is chosen, rather than replacing it. */
export const isAdding = (event: MouseEvent) => event.shiftKey || event.ctrlKey || event.metaKey;
