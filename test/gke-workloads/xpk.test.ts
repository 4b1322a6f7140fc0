import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ROOT } from '../../scripts/support/root';
import { addJob, addPool, IMAGE, newCluster, objectOf } from '../support/gke';
import { fieldsOf, XPK_SYSTEMS, xpkFields } from '../support/xpk';

function differences(acceleratorType: string) {
  const pool = addPool(newCluster(), { acceleratorType, sliceCount: XPK_SYSTEMS[acceleratorType].slices });
  const ours = fieldsOf(
    objectOf(addJob(pool, { name: 'train', command: ['python3', 'train.py'] }), 'JobSet'),
  );
  const theirs = xpkFields(acceleratorType, 'train', IMAGE);
  return Object.keys({ ...ours, ...theirs }).filter(
    (field) => !isDeepStrictEqual(ours[field], theirs[field]),
  );
}

test("the comparison explains every field in which a job differs from xpk's, and no other", () => {
  const [, section] = readFileSync(join(ROOT, 'docs/comparison.md'), 'utf8').split(
    /^## A job, compared with xpk's$/m,
  );
  const explained = [...section.matchAll(/^\| (`.*?) \|/gm)].flatMap(([, cell]) =>
    cell.match(/(?<=`)[\w.-]+(?=`)/g)!,
  );
  const found = new Set(Object.keys(XPK_SYSTEMS).flatMap(differences));
  expect(explained.sort()).toEqual([...found].sort());
});

test.each(['v6e-16', 'tpu7x-128'])('a job on several hosts of %s is placed as xpk places it', (type) =>
  expect(differences(type)).not.toContain('metadata.annotations'),
);
