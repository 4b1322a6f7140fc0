/** The form of the edit tables, from which docs/changes.md is written and which test/e2e/support/edit-tests.ts carries out. */
import type { TerraformStack } from 'cdktf';

export const EFFECTS = {
  'in place': 'Google or Kubernetes changes the resource, and its TPUs are kept.',
  'recreates nodes': 'The pool stays, but GKE recreates every node, which ends what runs there.',
  'restarts job':
    'The job stops and starts anew on every host, even if it had ended. A TPU that is up is kept.',
  replace: 'The resource is destroyed and created again. A TPU has to find capacity anew.',
  'add or remove': 'Resources come or go, and the others are left alone.',
  refused: 'The plan fails before anything is touched, and says what to do.',
  nothing: 'Nothing changes at Google or in the cluster. The plan may show an update of the state.',
  invalid: 'The construct does not take that value, and the synth fails.',
};
export type Effect = keyof typeof EFFECTS;

/** Each edit is tried on a copy of the construct that no other edit uses. */
export interface Copy {
  readonly stack: TerraformStack;
  /** The construct's id. Whatever has it in its name or construct id belongs to the copy. */
  readonly id: string;
  /** The index of the table's column. */
  readonly column: number;
  /** What the route's `setUp` returned. */
  readonly shared: Record<string, unknown>;
}

/** A value, or a function that makes it for a copy. */
export type Lazy<T = unknown> = T | ((copy: Copy) => T);

export function valueFor<T>(value: Lazy<T>, copy: Copy): T {
  return typeof value === 'function' ? (value as (copy: Copy) => T)(copy) : value;
}

/** A value for each column, in order. */
export const byColumn =
  <T>(...values: T[]) =>
  ({ column }: Pick<Copy, 'column'>): T =>
    values[column];

export const shared = (name: string) => (copy: Copy) => copy.shared[name];

export interface Edit {
  /** A prop, or a path into one, such as `bootDiskConfig.diskSizeGb`. */
  readonly prop: string;
  /** Tells the rows of one prop apart, such as `left out`. */
  readonly when?: string;
  /** Other props, which are the same before and after. */
  readonly given?: Lazy<object>;
  /** By default the prop is as the column has it. */
  readonly before?: Lazy;
  readonly after: Lazy;
  /** One for all columns, or one for each. */
  readonly effect: Effect | Effect[];
  readonly note?: string;
  /**
   * Text that appears in the JSON of what Google holds. By default it is the last string or number in `after`. It is null
   * for a replacement that Google cannot tell from the original.
   */
  readonly appears?: Lazy<string> | null;
  /** Text that disappears from it, in place of `appears`. */
  readonly disappears?: Lazy<string>;
  /** Text of a refusal. By default it is the prop. */
  readonly error?: Lazy<string>;
  /**
   * Every action of the plan on the copy, such as `replace Template` or `create Default[1]`. The construct `ID-tpu`
   * gives `tpu/Default`. By default it is `update Default`, or for a replacement the column's `replaced`.
   */
  readonly plan?: Lazy<string[] | undefined>;
}

export interface Column {
  readonly title: string;
  readonly props: Lazy<object>;
  /** The plan of a replacement. By default it is `replace Default`. */
  readonly replaced?: string[];
}

export interface EditTable {
  /** The class. Its props are the interface of that name with `Props` added. */
  readonly construct: string;
  /** Builds the construct, and anything else that an edit should be seen to spare or to touch. */
  create(copy: Copy, props: never): unknown;
  readonly introduction?: string;
  readonly columns: Column[];
  readonly edits: Edit[];
}

export interface Endpoints {
  /** The props that point a GoogleProvider at the stand-in. */
  readonly google: object;
  /** The origin of the Cloud TPU API emulator. */
  readonly tpuApi: string;
}

/** Tables that are deployed together, in one stack. */
export interface EditRoute {
  readonly name: string;
  /** What Google has beforehand, as `GoogleStandIn.alreadyHas` takes it. */
  readonly existing?: Record<string, object>;
  /** Set if its constructs need a Kubernetes control plane. */
  readonly inCluster?: boolean;
  /** Set if its constructs write objects to buckets. */
  readonly hasObjects?: boolean;
  /** Declares the providers, and whatever the copies share. No edit may touch these. */
  setUp(stack: TerraformStack, endpoints: Endpoints): Record<string, unknown>;
  readonly tables: EditTable[];
}

export const effectIn = ({ effect }: Edit, column: number): Effect =>
  Array.isArray(effect) ? effect[column] : effect;
