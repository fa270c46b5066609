import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { functionCosts } from "./analysis/functions";
import type { Profile } from "./analysis/profile";
import { matchesOf } from "./analysis/search";
import { Selection } from "./analysis/selection";
import { amount } from "./numbers";
import { PageContext, usePage, type Page } from "./page";
import { ChangeSummary } from "./panels/change_summary";
import { Details } from "./panels/details/details";
import { Header } from "./panels/header";
import { Keys, NO_FILTERS } from "./panels/keys";
import { LayerBar } from "./panels/layer_bar";
import { Tables } from "./panels/tables/tables";
import { Timeline } from "./panels/timeline/timeline";
import { Toolbar, viewOf } from "./panels/toolbar";
import { MainView } from "./panels/views/main_view";
import { useUrlState } from "./state";

function useDarkness(theme: string): boolean {
  const [query] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [isPreferred, setPreferred] = useState(query.matches);
  useEffect(() => {
    query.onchange = () => setPreferred(query.matches);
  }, [query]);
  const isDark = theme ? theme === "dark" : isPreferred;
  useLayoutEffect(() => {
    document.documentElement.classList.toggle("dark", isDark);
  }, [isDark]);
  return isDark;
}

/** A zoom must fit in one frame, so the panels that it does not change are not rendered again. */
function ApartFromZoom({ children }: { children: ComponentChildren }) {
  const page = usePage();
  return useMemo(
    () => <PageContext.Provider value={page}>{children}</PageContext.Provider>,
    [JSON.stringify({ ...page.state, zoom: [] }), page.isDark],
  );
}

function Panels() {
  const { selection, comparison, state } = usePage();
  const costs = useMemo(() => functionCosts(selection), [selection]);
  const hasSelected = state.function > 0 && state.function < selection.profile.functions.length;
  /* No amount in a column is longer than the whole. */
  const digits = amount(selection.total, selection.metric).length;
  return (
    <>
      <ApartFromZoom>
        <Header />
        {comparison ? <ChangeSummary comparison={comparison} /> : <LayerBar />}
        {!comparison && selection.metric.isTimed && <Timeline />}
      </ApartFromZoom>
      <main style={{ "--amount-digits": digits }}>
        <section class="panel view" aria-label="View">
          <Toolbar />
          <MainView />
        </section>
        <ApartFromZoom>
          <Tables costs={costs} />
          {hasSelected && <Details cost={costs.find((row) => row.function === state.function)} />}
        </ApartFromZoom>
      </main>
      <Keys />
    </>
  );
}

export function App({ profile }: { profile: Profile }) {
  const [state, update] = useUrlState(profile.data);
  const view = viewOf(profile, state);
  const isComparing = view === "changes";
  /* A comparison is of whole runs, and the VM report is about the VM's threads and frames too. */
  const filter = {
    ...state,
    ...(isComparing && NO_FILTERS),
    ...((isComparing || view === "vm") && { apart: false, mine: false }),
  };
  const { metric, vm, mine, apart, layers, threads, range } = filter;
  const selection = useMemo(
    () => new Selection(profile, filter),
    [JSON.stringify([metric, vm, mine, apart, layers, threads, range])],
  );
  const comparisons = profile.data.comparisons.filter((each) => each.metric === metric);
  const isListing = state.listing && profile.data.listing !== "";
  const page: Page = {
    profile,
    selection,
    comparison: isComparing
      ? (comparisons.find(({ withVm }) => withVm === state.vm) ?? comparisons[0])
      : undefined,
    matches: useMemo(() => matchesOf(profile, state.search, isListing), [state.search, isListing]),
    isDark: useDarkness(state.theme),
    state,
    update,
  };
  return (
    <PageContext.Provider value={page}>
      <Panels />
    </PageContext.Provider>
  );
}
