import type { Construct } from 'constructs';
import { readProps } from '../../app/read-props';
import { objectOf } from '../../validation/readers';
import { region } from '../../validation/values';
import { bucketName, TpuBucketBase } from './bucket-base';

/** The props of `TpuBucket.fromName`. */
export interface ExistingBucketProps {
  /**
   * The bucket's region or multi-region.
   * @default - unknown, so a TPU in another region gets no warning
   */
  readonly location?: string;
}

const existingProps = objectOf<ExistingBucketProps & { name: string }>(
  { name: bucketName, location: region },
  { required: { name: "'my-datasets'" } },
);

export class ExistingBucket extends TpuBucketBase {
  public readonly bucketName: string;
  public readonly location?: string;

  constructor(scope: Construct, id: string, props: ExistingBucketProps & { name: string }) {
    super(scope, id);
    ({ name: this.bucketName, location: this.location } = readProps(this, props, existingProps));
  }
}
