import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { isBare, refuseAbstract } from '../../app/abstract';
import { identity as identityReader, type ITpuIdentity, type ITpuStorage } from '../../app/interfaces';
import { referenceToAll } from '../../terraform/dependencies';
import { readArgument } from '../../validation/read-arguments';
import type { VolumeMounting } from './mounting';

/** The base class of file systems and disks. Every host that reaches one can use it, so their grants make nothing. */
export abstract class TpuVolumeBase extends Construct implements ITpuStorage, ITerraformDependable {
  /** @internal */
  public abstract readonly _mounting: VolumeMounting;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    if (isBare(new.target, TpuVolumeBase)) refuseAbstract(this, new.target, 'a TpuFileSystem or a TpuDisk');
  }

  /** A reference for `dependsOn`, which waits until it can be mounted. */
  public get fqn(): string {
    return referenceToAll(this, () => this._mounting.prerequisites);
  }

  public grantRead(identity: ITpuIdentity): void {
    readArgument(`${this.node.path}.grantRead`, 'identity', identity, identityReader);
  }

  public grantReadWrite(identity: ITpuIdentity): void {
    readArgument(`${this.node.path}.grantReadWrite`, 'identity', identity, identityReader);
  }
}
