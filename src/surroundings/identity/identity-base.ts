import {
  type ITerraformDependable,
  type TerraformProvider,
  type TerraformResource,
  TerraformStack,
} from 'cdktf';
import { Construct } from 'constructs';
import { isBare, refuseAbstract } from '../../app/abstract';
import { defaultProject } from '../../app/default-location';
import { bucket as bucketReader, type ITpuBucket, type ITpuIdentity } from '../../app/interfaces';
import { StackChecks } from '../../app/stack-checks';
import { lastSegment } from '../../formats/resource-paths';
import { shortHash } from '../../formats/slug';
import { google } from '../../terraform/bindings';
import { referenceToAll, resourcesOf } from '../../terraform/dependencies';
import { replacedWith, stableKey } from '../../terraform/references';
import { readArgument } from '../../validation/read-arguments';
import type { Reader } from '../../validation/readers';
import type { SupportProps } from '../../validation/support-props';
import { bucketIsNear } from './bucket-region';
import { BUCKET_ROLES, repositoryPath, roleName, secretName } from './grant-targets';
import type { Grants } from './missing-grants';

interface Member {
  readonly member: string;
  readonly role: string;
  readonly provider?: TerraformProvider;
  readonly dependsOn?: SupportProps['dependsOn'];
}

/** The base class of a created and an existing account. Each grant adds one IAM member, and a repeated call adds nothing. */
export abstract class TpuIdentityBase extends Construct implements ITpuIdentity, ITerraformDependable {
  public abstract readonly email: string;
  /** @internal */
  protected abstract readonly _support: SupportProps;
  /** @internal */
  public readonly _grants: Grants = { buckets: new Map(), secrets: new Set(), projectRoles: new Set() };
  private project?: string;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    if (isBare(new.target, TpuIdentityBase))
      refuseAbstract(this, new.target, 'a TpuIdentity, or TpuIdentity.fromEmail');
  }

  public get prerequisites(): TerraformResource[] {
    return resourcesOf(this);
  }

  /** A reference for `dependsOn`, which waits for the account and all its grants. */
  public get fqn(): string {
    return referenceToAll(this, () => this.prerequisites);
  }

  public grantBucketRead(bucket: ITpuBucket): void {
    this.grantBucket(
      this.argument('grantBucketRead', 'bucket', bucket, bucketReader),
      'BucketRead',
      BUCKET_ROLES.read,
    );
  }

  public grantBucketReadWrite(bucket: ITpuBucket): void {
    this.grantBucket(
      this.argument('grantBucketReadWrite', 'bucket', bucket, bucketReader),
      'BucketReadWrite',
      BUCKET_ROLES.readWrite,
    );
  }

  public grantSecretAccess(secret: string): void {
    const secretId = this.argument('grantSecretAccess', 'secret', secret, secretName);
    this._grants.secrets.add(lastSegment(secretId));
    const project = secretId.startsWith('projects/') ? undefined : this._support.project;
    this.grant(
      'SecretAccess',
      secretId,
      'roles/secretmanager.secretAccessor',
      (id, member) => new (google.SecretManagerSecretIamMember())(this, id, { ...member, secretId, project }),
    );
  }

  public grantArtifactRegistryRead(repository: string): void {
    const path = this.argument('grantArtifactRegistryRead', 'repository', repository, repositoryPath);
    this.grant(
      'RegistryRead',
      path,
      'roles/artifactregistry.reader',
      (id, member) =>
        new (google.ArtifactRegistryRepositoryIamMember())(this, id, { ...member, repository: path }),
    );
  }

  public grantProjectRole(role: string): void {
    this._grantRole(this.argument('grantProjectRole', 'role', role, roleName));
  }

  /** @internal */
  protected _grantRole(role: string, inProject?: string): void {
    const own = (this.project ??= this._support.project ?? defaultProject(this, this._support.provider));
    const project = inProject ?? own;
    this._grants.projectRoles.add(role);
    this.grant(
      'ProjectRole',
      project === own ? role : `${project} ${role}`,
      role,
      (id, member) => new (google.ProjectIamMember())(this, id, { ...member, project }),
    );
  }

  private grantBucket(bucket: ITpuBucket, verb: string, role: string): void {
    const { buckets } = this._grants;
    if (!buckets.has(bucket)) StackChecks.addToApp(this, bucketIsNear(this, bucket));
    buckets.set(bucket, buckets.get(bucket) || role === BUCKET_ROLES.readWrite);
    this.addBucketRole(bucket, verb, role);
    this.addBucketRole(bucket, 'BucketGet', BUCKET_ROLES.get);
  }

  private addBucketRole(bucket: ITpuBucket, verb: string, role: string): void {
    this.grant(
      verb,
      bucket.node.path,
      role,
      (id, member) =>
        new (google.StorageBucketIamMember())(this, id, {
          ...member,
          bucket: bucket.bucketName,
          // A bucket that is replaced under the same name has lost its grants.
          lifecycle: replacedWith(this, bucket.bucketName, 'google_storage_bucket'),
        }),
    );
  }

  // The id comes from the target, so the address does not depend on the order of calls.
  private grant(
    verb: string,
    target: string,
    role: string,
    create: (id: string, member: Member) => void,
  ): void {
    const id = `${verb}-${shortHash(stableKey(target, TerraformStack.of(this)))}`;
    const { provider, dependsOn } = this._support;
    if (!this.node.tryFindChild(id))
      create(id, { role, member: `serviceAccount:${this.email}`, provider, dependsOn });
  }

  private argument<T>(method: string, name: string, given: unknown, reader: Reader<T>): T {
    return readArgument(`${this.node.path}.${method}`, name, given, reader);
  }
}
