/** Readers for what a grant is on. Each spelling of a target gives one form, and so one address. */
import { type Reader, refine, word } from '../../validation/readers';
import { resourceLink } from '../../validation/values';

export const secretName: Reader<string> = refine(resourceLink, (value, problems) => {
  const secret = value.replace(/\/versions\/[^/]+$/, '');
  if (/^(projects\/[^/]+\/secrets\/)?[\w-]+$/.test(secret)) return secret;
  return problems.refuse(
    'INVALID_NAME',
    value,
    "Pass the secret's id, such as hf-token, or projects/PROJECT/secrets/ID.",
  );
});

export const repositoryPath: Reader<string> = refine(resourceLink, (value, problems) => {
  if (/^projects\/[^/]+\/locations\/[^/]+\/repositories\/[^/]+$/.test(value)) return value;
  const [, location, project, name] =
    /^(?:https:\/\/)?([a-z0-9-]+)-[a-z]+\.pkg\.dev\/([^/]+)\/([^/]+)/.exec(value) ?? [];
  if (name) return `projects/${project}/locations/${location}/repositories/${name}`;
  return problems.refuse(
    'INVALID_NAME',
    value,
    'Pass projects/PROJECT/locations/LOCATION/repositories/NAME.',
  );
});

export const roleName: Reader<string> = refine(word, (role) => (role.includes('/') ? role : `roles/${role}`));

export const BUCKET_ROLES = {
  read: 'roles/storage.objectViewer',
  readWrite: 'roles/storage.objectUser',
  // Orbax asks for the bucket itself, to learn whether it has real folders. Neither role above allows that.
  get: 'roles/storage.legacyBucketReader',
};
