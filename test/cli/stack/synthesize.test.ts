import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../../scripts/support/root';
import { inOwnFolder, stacksMeant } from '../../../src/cli/stack/find-stacks';
import { withFreshSynth } from '../../../src/cli/stack/synthesize';
import { folderWith } from '../../support/folder';

const inProject = (settings, files = {}) =>
  process.chdir(folderWith({ 'cdktf.json': JSON.stringify(settings), ...files }));
afterEach(() => process.chdir(ROOT));

test("the app gets cdktf.json's context and a folder that is gone afterwards", async () => {
  inProject({ app: 'printf %s "$CDKTF_CONTEXT_JSON" >"$CDKTF_OUTDIR/seen"', context: { team: 'ml' } });
  const [outdir, seen] = await withFreshSynth({}, async (each) => [
    each!,
    readFileSync(join(each!, 'seen'), 'utf8'),
  ]);
  expect([seen, existsSync(outdir)]).toEqual(['{"team":"ml"}', false]);
});

test("an app's failure is told in its own words", async () => {
  inProject({ app: 'echo mistake >&2; exit 1' });
  await expect(withFreshSynth({}, async () => 0)).rejects.toThrow(/failed.\nmistake$/);
});

test.each([{ skipSynth: true }, { stack: 'made' }])('with %j the app is not run', async (flags) => {
  inProject({ app: 'exit 1' }, { 'made/cdk.tf.json': '{}' });
  expect(await withFreshSynth(flags, async (outdir) => outdir)).toBeUndefined();
});

test("a stack has the fresh configuration, in the project's own folder of it", async () => {
  const app = `mkdir -p $CDKTF_OUTDIR/stacks/app; echo '{"locals":"new"}' >$CDKTF_OUTDIR/stacks/app/cdk.tf.json`;
  inProject({ app }, { 'cdktf.out/stacks/app/cdk.tf.json': '{"locals":"old"}' });
  const [stack] = await withFreshSynth({}, async (outdir) => stacksMeant(undefined, outdir).map(inOwnFolder));
  expect([stack.configuration.locals, stack.folder]).toEqual([
    'new',
    join(process.cwd(), 'cdktf.out/stacks/app'),
  ]);
});
