// Generic and conditional types, for tsc to check along with its own library's declarations.
type Names<Path extends string> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | Names<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;
type Handler<Path extends string> = (values: Record<Names<Path>, string>) => Promise<string>;

export class Router<Known extends string = never> {
  private readonly handlers = new Map<string, unknown>();

  add<Path extends string>(path: Path, handler: Handler<Path>): Router<Known | Path> {
    this.handlers.set(path, handler);
    return this;
  }

  call<Path extends Known>(path: Path, values: Record<Names<Path>, string>): Promise<string> {
    return (this.handlers.get(path) as Handler<Path>)(values);
  }
}

export const answer = new Router()
  .add("/shops/:shop", async ({ shop }) => shop.toUpperCase())
  .add("/shops/:shop/items/:item", async ({ shop, item }) => [shop, item].join())
  .call("/shops/:shop/items/:item", { shop: "north", item: "nail" });
