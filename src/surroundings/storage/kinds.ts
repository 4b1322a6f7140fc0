/** The kinds of `ITpuStorage`. A new one is accepted by the reader, and gives its `Mounting` here. */
import { bucket, type ITpuBucket, type ITpuStorage } from '../../app/interfaces';
import type { Reader } from '../../validation/readers';
import { bucketMounting } from './bucket-mounting';
import type { Mounting } from './mounting';

export const storage: Reader<ITpuStorage> = bucket;

export const mountingOf = (mounted: ITpuStorage): Mounting => bucketMounting(mounted as ITpuBucket);
