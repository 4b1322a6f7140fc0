import type { ITerraformDependable, TerraformProvider, TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { isBare, refuseAbstract } from '../app/abstract';
import { isBundled } from '../contract/resource-types';
import { resourcesOf } from '../terraform/dependencies';
import { mergeLifecycle } from '../terraform/lifecycle';
import { ForgottenResource } from '../terraform/raw-blocks';
import { addressOf } from '../terraform/stack-index';
import { labels as labelsReader } from '../validation/labels';
import { readArgument } from '../validation/read-arguments';

export interface Labelled {
  labels: Record<string, string>;
  readonly labelsInput?: Record<string, string>;
}

/** A construct that yields TPUs. It can stand in another resource's `dependsOn`. */
export abstract class TpuConstruct extends Construct implements ITerraformDependable {
  /** The main resource. Its id is `Default`, so it has the address that a plain resource would have here. */
  public abstract readonly resource: TerraformResource;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    if (isBare(new.target, TpuConstruct, SingleTpuConstruct))
      refuseAbstract(this, new.target, 'a TpuVm, a QueuedResource, a TpuSlice or a TpuNodePool');
  }

  /** The main resource's reference. */
  public get fqn(): string {
    return this.resource.fqn;
  }

  /** The TPU's labels. They can be set, as a labelling Aspect does. */
  public get labels(): { [key: string]: string } {
    return this.labelsInput ?? {};
  }

  public set labels(labels: { [key: string]: string }) {
    this._labelled.labels = readArgument(this.node.path, 'labels', labels, labelsReader);
  }

  /** The labels that the code has given it so far, as on a generated resource. */
  public get labelsInput(): { [key: string]: string } | undefined {
    return this._labelled.labelsInput;
  }

  /**
   * What holds the labels.
   * @internal
   */
  protected get _labelled(): Labelled {
    return this.resource as unknown as Labelled;
  }

  /** Lets the TPU leave the code and keep running: call this, deploy, and then remove the construct. */
  public abandon(): void {
    const resources = resourcesOf(this);
    const own = resources.find(({ terraformResourceType }) => isBundled(terraformResourceType));
    const forgotten = resources.filter((each) => each !== own);
    const addresses = forgotten.map(addressOf);
    (own ? forgotten : this.node.children).forEach(({ node }) => this.node.tryRemoveChild(node.id));
    addresses.forEach((address, index) => new ForgottenResource(this, `Forgotten${index}`, address));
    if (!own) return;

    // The bundled provider also marks it as abandoned, so that `prune` does not take the TPU for an orphan.
    own.addOverride('deletion_policy', 'ABANDON');
    if (forgotten.length === 0) return;
    // A fleet's members keep their disks, which the code can no longer refer to.
    own.addOverride('data_disks', undefined);
    own.lifecycle = mergeLifecycle(own.lifecycle, { ignoreChanges: ['data_disks'] });
  }
}

/** A TPU construct whose TPU is one Terraform resource. */
export abstract class SingleTpuConstruct extends TpuConstruct {
  /** `projects/PROJECT/locations/ZONE/COLLECTION/NAME`, as `importFrom` takes it. */
  public get id(): string {
    return this.resource.getStringAttribute('id');
  }

  /** The name in Google Cloud. */
  public get name(): string {
    return this.resource.getStringAttribute('name');
  }

  /** The project that holds it. */
  public get project(): string {
    return this.resource.getStringAttribute('project');
  }

  /** The zone that holds it. */
  public get zone(): string {
    return this.resource.getStringAttribute('zone');
  }

  /** Adopts an existing TPU at the next deploy. The id is its full path, `PROJECT/ZONE/NAME`, `ZONE/NAME` or `NAME`. */
  public importFrom(id: string, provider?: TerraformProvider): void {
    this.resource.importFrom(id, provider);
  }

  /** Hands this TPU's state to the construct that called `addMoveTarget` with the same label. */
  public moveTo(moveTarget: string, index?: string | number): void {
    this.resource.moveTo(moveTarget, index);
  }

  /** Labels this construct as the destination of a `moveTo`. */
  public addMoveTarget(moveTarget: string): void {
    this.resource.addMoveTarget(moveTarget);
  }

  /** Hands this TPU's state to a Terraform address. */
  public moveToId(id: string): void {
    this.resource.moveToId(id);
  }

  /** Takes over the state at a Terraform address, such as `google_tpu_v2_vm.trainer`. */
  public moveFromId(id: string): void {
    this.resource.moveFromId(id);
  }

  /** Sets a raw Terraform attribute, unchecked. */
  public addOverride(path: string, value: unknown): void {
    this.resource.addOverride(path, value);
  }

  /** Sets the name in the Terraform address. */
  public overrideLogicalId(newLogicalId: string): void {
    this.resource.overrideLogicalId(newLogicalId);
  }
}
