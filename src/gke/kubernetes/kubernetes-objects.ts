import { Fn, type ITerraformDependable, Lazy, TerraformLocal, type TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { refuseAbstract } from '../../app/abstract';
import { StackChecks } from '../../app/stack-checks';
import { referenceToAll, resourcesOf } from '../../terraform/dependencies';
import { literal } from '../../terraform/literal';
import { withoutStackTraces } from '../../terraform/stack-traces';
import { isInTree } from '../../terraform/tree-state';
import type { Problems } from '../../validation/problems';
import { amendmentsBetween } from './amendments';
import { amendedInChart, shownOnce } from './deliveries';
import { copyOf, type Fields, valueAt } from './fields';
import { HandedOut } from './handed-out';
import { checkPatchedObject } from './patches/check-object';
import { type PatchCall, Patches, type PatchOptions, type Target } from './patches/patches';
import { addRelease, type Delivery, type Forms, type ReleaseOptions } from './release';
import { asWritten, type Escape } from './text';

export const CONTAINER = 'main';

/** A construct that is a few Kubernetes objects, installed together as one Helm release. */
export abstract class KubernetesObjects extends Construct implements ITerraformDependable {
  /** The `helm_release`. Undefined with `deploy: false`. */
  public abstract readonly resource?: TerraformResource;
  /** @internal */
  protected readonly _patches = new Patches([CONTAINER]);
  private readonly handedOut = new HandedOut(this.node.path);
  private local?: TerraformLocal;
  /** The forms of the main release, and the corrected objects of all releases. */
  private forms?: Forms & { readonly whole: Fields[] };
  private knownTargets?: Target[];
  /** The objects that have releases of their own. */
  private readonly parts: { readonly has: (own: Fields) => boolean; readonly local: TerraformLocal }[] = [];

  constructor(scope: Construct, id: string) {
    super(scope, id);
    if (!('_objects' in this))
      refuseAbstract(
        this,
        new.target,
        "a TpuJob, a TpuService, a TpuComputeClass or a cluster's addManifests",
      );
    StackChecks.of(this).add((review) => isInTree(this) && this.review(review.problemsOf(this)));
  }

  /** A reference for `dependsOn`, which waits until the objects are installed. With `deploy: false` it waits only for the grants and policies that the construct makes. */
  public get fqn(): string {
    return this.resource?.fqn ?? referenceToAll(this, () => resourcesOf(this));
  }

  /** A copy of the plain Kubernetes objects, with the patches so far. What only Terraform will know is a token. */
  public get manifests(): { [key: string]: unknown }[] {
    return this.handedOut.add(this._render(), this.resource !== undefined);
  }

  /** The `manifests` as JSON that Terraform completes: put it in a `TerraformOutput`, and pipe that to `kubectl apply -f -`. */
  public get manifestsJson(): string {
    const lists = [this.objects, ...this.parts.map(({ local }) => local)].map((each) => each.expression);
    return Fn.jsonencode({ apiVersion: 'v1', kind: 'List', items: lists[1] ? Fn.concat(lists) : lists[0] });
  }

  /**
   * Sets fields that have no prop in the object of a kind such as `JobSet`, checked against its schema. Objects merge,
   * `null` removes a field, lists of named items merge by name, and other lists are replaced.
   */
  public patch(kind: string, fields: { [key: string]: unknown }, options?: PatchOptions): void {
    this._addPatch('patch', this.targets, { kind, fields, options });
  }

  /** Patches the object of this kind and name, in the way that `patch` does. `name` may start with `NAMESPACE/`. */
  public patchObject(
    kind: string,
    name: string,
    fields: { [key: string]: unknown },
    options?: PatchOptions,
  ): void {
    this._addPatch('patchObject', this.targets, { kind, name, fields, options });
  }

  /**
   * The objects that the props ask for. They must never change for the same props: see `_correct`.
   * @internal
   */
  protected abstract _objects(escape: Escape): Fields[];

  /**
   * Objects that are newer than `_objects`. They come with the corrections, unless a patch asks for one.
   * @internal
   */
  protected _newerObjects?(): Fields[];

  /**
   * Applies to a patched object the defaults that are newer than `_objects`.
   * @internal
   */
  protected _correct?(object: Fields): void;

  /**
   * The rules that a later patch could still satisfy.
   * @internal
   */
  protected _check?(objects: Fields[], problems: Problems): void;

  /**
   * Brings the inventory up to date with a patch.
   * @internal
   */
  protected _recount?(patch: Fields): void;

  /** @internal */
  protected _addPatch(method: string, targets: readonly Target[], call: PatchCall): void {
    const patch = this._patches.add(`${this.node.path}.${method}`, targets, call);
    this.forms = undefined;
    this._recount?.(patch);
  }

  /** @internal */
  protected _render(): Fields[] {
    return this.corrected(this.asked(asWritten));
  }

  /** @internal */
  protected _install(options: ReleaseOptions, deliver: Delivery = amendedInChart): TerraformResource {
    const { name, namespace } = options;
    return withoutStackTraces(() => {
      const release = addRelease(this, 'Default', options);
      deliver(release, { name, namespace, forms: () => this.escapedForms, corrected: this.objects });
      return release;
    });
  }

  /**
   * Gives the objects that pass the test, before any patch, a release apart from the others.
   * @internal
   */
  protected _installPart(
    id: string,
    options: ReleaseOptions,
    has: (own: Fields) => boolean,
  ): TerraformResource {
    const produce = (): Fields[] => this.among(this.escapedForms.whole, has);
    return withoutStackTraces(() => {
      const local = new TerraformLocal(this, `${id}Manifests`, Lazy.anyValue({ produce }));
      const release = addRelease(this, id, options);
      this.parts.push({ has, local });
      shownOnce(release, { corrected: local });
      return release;
    });
  }

  /**
   * For a construct whose objects change after its constructor.
   * @internal
   */
  protected _forgetObjects(): void {
    this.forms = this.knownTargets = undefined;
  }

  private get targets(): Target[] {
    return (this.knownTargets ??= [...this.own(asWritten), ...this.newer(false)].map((each) => ({
      kind: each.kind as string,
      apiVersion: each.apiVersion as string,
      name: valueAt(each, ['metadata', 'name']) as string,
      namespace: valueAt(each, ['metadata', 'namespace']) as string | undefined,
    })));
  }

  // A local keeps the objects readable in the JSON, and keeps their text away from Fn, which would corrupt it.
  private get objects(): TerraformLocal {
    const produce = (): Fields[] => this.escapedForms.corrected;
    return (this.local ??= new TerraformLocal(this, 'Manifests', Lazy.anyValue({ produce })));
  }

  private get escapedForms(): Forms & { readonly whole: Fields[] } {
    if (this.forms) return this.forms;
    const all = this.asked(literal);
    const isInNoPart = (own: Fields): boolean => !this.parts.some(({ has }) => has(own));
    const whole = this.corrected(copyOf(all));
    const [asked, corrected] = [all, whole].map((each) => this.among(each, isInNoPart));
    return (this.forms = { asked, corrected, whole, amendments: amendmentsBetween(asked, corrected) });
  }

  private among(objects: Fields[], has: (own: Fields) => boolean): Fields[] {
    if (this.parts.length === 0) return objects;
    const own = this.own(asWritten);
    return objects.filter((each, index) => has(own[index] ?? each));
  }

  private newer(arePatched: boolean): Fields[] {
    return (this._newerObjects?.() ?? []).filter(
      ({ kind }) => this._patches.touch(kind as string) === arePatched,
    );
  }

  private own(escape: Escape): Fields[] {
    return [...this._objects(escape), ...this.newer(true)];
  }

  private asked(escape: Escape): Fields[] {
    return copyOf(this.own(escape).map((each) => this._patches.applyTo(each, each.kind as string, escape)));
  }

  private corrected(objects: Fields[]): Fields[] {
    objects.forEach((each) => this._correct?.(each));
    return [...objects, ...copyOf(this.newer(false))];
  }

  private review(problems: Problems): void {
    const objects = this._render();
    if (this.local) this.handedOut.check(problems.at('manifests'));
    if (!this._patches.isEmpty)
      this.own(asWritten).forEach((own, index) => checkPatchedObject(objects[index], own, problems));
    if (!problems.refused) this._check?.(objects, problems);
  }
}
