import { badValue } from '../flags';

export interface StateLocation {
  readonly bucket: string;
  readonly prefix?: string;
}

export function readStateLocation(typed: string): StateLocation {
  const [name, ...folders] = typed
    .trim()
    .replace(/^gs:\/\//i, '')
    .split('/');
  const [bucket, prefix] = [name.toLowerCase(), folders.filter(Boolean).join('/')];
  if (!/^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$/.test(bucket) || !/^[\w./-]*$/.test(prefix))
    throw badValue(
      '--state',
      typed,
      'Write it as gs://BUCKET or gs://BUCKET/FOLDER, in letters, digits and . _ -.',
    );
  if (prefix.endsWith('.tfstate'))
    throw badValue('--state', typed, 'Name the folder, in which Terraform keeps default.tfstate.');
  return { bucket, prefix: prefix || undefined };
}
