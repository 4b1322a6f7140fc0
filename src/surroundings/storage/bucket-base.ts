import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { isBare, refuseAbstract } from '../../app/abstract';
import { identity as identityReader, type ITpuBucket, type ITpuIdentity } from '../../app/interfaces';
import { referenceToAll } from '../../terraform/dependencies';
import { readArgument } from '../../validation/read-arguments';
import { refine, word } from '../../validation/readers';

export const bucketName = refine(word, (value, problems) => {
  const bare = value.replace(/^gs:\/\/|\/$/gi, '');
  if (
    /^(?!goog)[a-z0-9][a-z0-9._-]+[a-z0-9]$/.test(bare) &&
    bare.split('.').every((part) => part.length <= 63)
  )
    return bare;
  return problems.refuse(
    'INVALID_NAME',
    value,
    'Use 3 to 63 lower-case letters, digits and . _ -, with no folder and no "goog" at the start.',
  );
});

/** The base class of a created and an existing bucket, with their grants. */
export abstract class TpuBucketBase extends Construct implements ITpuBucket, ITerraformDependable {
  public abstract readonly bucketName: string;
  public abstract readonly location?: string;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    if (isBare(new.target, TpuBucketBase))
      refuseAbstract(this, new.target, 'a TpuBucket, or TpuBucket.fromName');
  }

  public get url(): string {
    return `gs://${this.bucketName}`;
  }

  /** A reference for `dependsOn`, which has nothing to wait for when the bucket exists already. */
  public get fqn(): string {
    return referenceToAll(this);
  }

  public grantRead(identity: ITpuIdentity): void {
    this.grantee('grantRead', identity).grantBucketRead(this);
  }

  public grantReadWrite(identity: ITpuIdentity): void {
    this.grantee('grantReadWrite', identity).grantBucketReadWrite(this);
  }

  private grantee(method: string, identity: unknown): ITpuIdentity {
    return readArgument(`${this.node.path}.${method}`, 'identity', identity, identityReader);
  }
}
