/** What Terraform writes to a run's folder, and the files that a synth leaves for that. */
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StorageBucketObject } from '@cdktf/provider-google/lib/storage-bucket-object';
import { TerraformLocal } from 'cdktf';
import type { Construct } from 'constructs';
import { shippedFile } from '../app/shipped-file';
import {
  AGENT,
  type Policy,
  RUN_FORMAT_VERSION,
  RUNS_FOLDER,
  SPEC,
  SYNTHESIZED_CODE,
  SYNTHESIZED_RUN,
  type SynthesizedRun,
} from '../contract/run';
import { shortHash } from '../formats/slug';
import { google } from '../terraform/bindings';
import { onSynthesize } from '../terraform/cdktf-internals';
import { expressionOver } from '../terraform/expressions';
import { literal } from '../terraform/literal';
import { replacedWith } from '../terraform/references';
import { TerraformData } from '../terraform/terraform-data';
import { splitAtTokens } from '../terraform/tokens';
import type { Code } from './code/read-code';
import type { TpuRunProps } from './run-props';
import { jobOf } from './spec';

interface Contents {
  readonly props: TpuRunProps;
  readonly name: string;
  readonly code?: Code;
  readonly policy: Policy;
  readonly checkpoints: string;
}

export function createObjects(
  run: Construct,
  contents: Contents,
): { spec: StorageBucketObject; runId: string } {
  const { props, name, code, policy, checkpoints } = contents;
  const folder = `${RUNS_FOLDER}/${name}`;
  const bucket = props.bucket.bucketName;
  const common = { bucket, provider: props.provider };
  // A bucket that is replaced under the same name has lost its objects.
  const lifecycle = replacedWith(run, bucket, 'google_storage_bucket');
  // It is abandoned because a host may still be reading the old one. Its name fixes its content.
  const upload = (id: string, object: string, file: string): StorageBucketObject =>
    new (google.StorageBucketObject())(run, id, {
      ...common,
      name: `${folder}/${object}`,
      source: `${folder}/${file}`,
      contentType: 'application/zip',
      deletionPolicy: 'ABANDON',
      lifecycle: { ...lifecycle, ignoreChanges: ['source', 'detect_md5hash'] },
    });

  // Its id is new after a destroy, so that the same code then runs again.
  const deployment = new TerraformData(run, 'Deployment').getStringAttribute('id');
  const job = jobOf(props, code, literal);
  const jobLocal = new TerraformLocal(run, 'Job', job);
  const hash = expressionOver(
    deployment,
    (id) => `substr(sha256(jsonencode([${id}, local.${jobLocal.friendlyUniqueId}])), 0, 16)`,
  );
  const runId = new TerraformLocal(run, 'RunId', hash).asString;
  const agent = `agent/${runId}.pyz`;
  const agentFile = agentFileName();
  const uploads = [
    upload('Agent', agent, agentFile),
    ...(job.code ? [upload('Code', job.code, SYNTHESIZED_CODE)] : []),
  ];
  const fields = {
    version: RUN_FORMAT_VERSION,
    deployment,
    runId,
    agent,
    checkpoints,
    job: jobLocal.expression,
    ...policy,
  };
  const spec = new (google.StorageBucketObject())(run, 'Default', {
    ...common,
    name: `${folder}/${SPEC}`,
    content: expressionOver(
      new TerraformLocal(run, 'Spec', fields).asString,
      (value) => `jsonencode(${value})`,
    ),
    contentType: 'application/json',
    dependsOn: [...uploads, ...(props.dependsOn ?? [])],
    lifecycle,
  });
  onSynthesize(run, (workingDirectory) => writeFiles(join(workingDirectory, folder), agentFile, contents));
  return { spec, runId };
}

/** The provider plans an update when the file that it uploaded changes, and none when it is gone. So an upgrade plans none. */
const agentFileName = (): string =>
  `agent-${shortHash(readFileSync(shippedFile('run', AGENT), 'latin1'))}.pyz`;

function writeFiles(folder: string, agentFile: string, { props, code, policy }: Contents): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  copyFileSync(shippedFile('run', AGENT), join(folder, agentFile));
  if (code) writeFileSync(join(folder, SYNTHESIZED_CODE), code.zip());
  const run: SynthesizedRun = {
    ...policy,
    autocheckpoint: undefined,
    job: jobOf(props, code, (text) => text),
  };
  const withoutTokens = (_: string, value: unknown): unknown =>
    typeof value === 'string' && splitAtTokens(value).length > 1 ? null : value;
  writeFileSync(join(folder, SYNTHESIZED_RUN), JSON.stringify(run, withoutTokens, 2));
}
