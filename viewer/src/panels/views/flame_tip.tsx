import type { TreeNode } from "../../analysis/tree";
import { amount, percent, sum } from "../../numbers";
import { usePage } from "../../page";
import { Swatch } from "../../widgets/cells";
import { Sides } from "../../widgets/change";
import { Name } from "../../widgets/name";
import { Tip, type Pointer } from "../../widgets/tip";

function Costs({ node }: { node: TreeNode }) {
  const { profile, selection } = usePage();
  const cost = (value: number) =>
    `${percent(value, selection.total)} · ${amount(value, selection.metric)}`;
  const { packages, functions } = profile.data;
  const packageName = packages.name[functions.package[node.function]];
  const layers = node.selfLayers ?? [];
  return (
    <dl>
      {packageName && (
        <>
          <dt>package</dt>
          <dd>
            <bdi>{packageName}</bdi>
          </dd>
        </>
      )}
      <dt>total</dt>
      <dd>
        <data value={node.total}>{cost(node.total)}</data>
      </dd>
      {layers.length > 0 && (
        <>
          <dt>self</dt>
          <dd>{cost(sum(layers))}</dd>
        </>
      )}
      {layers.map(
        (value, layer) =>
          value > 0 && (
            <>
              <dt>
                <Swatch layer={layer} />
                {profile.data.layers[layer].name}
              </dt>
              <dd>{cost(value)}</dd>
            </>
          ),
      )}
    </dl>
  );
}

export function FlameTip({ node, pointer }: { node: TreeNode; pointer: Pointer }) {
  return (
    <Tip pointer={pointer}>
      <Name named={node} isWhole />
      <div>{node.change ? <Sides change={node.change} /> : <Costs node={node} />}</div>
    </Tip>
  );
}
