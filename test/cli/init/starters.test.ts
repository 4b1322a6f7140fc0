import { synthesizedStarter, TEMPLATES } from '../../support/starters';

describe.each(TEMPLATES)('the %s starter', (template) => {
  test('has no warning and no backend of its own, when nothing is named', () => {
    const { json, warnings } = synthesizedStarter(template, {});
    expect([warnings, JSON.parse(json).terraform.backend?.gcs]).toEqual([[], undefined]);
  });

  test('has no warning with a project and a bucket for the state', () => {
    const { json, warnings } = synthesizedStarter(template);
    expect([warnings, JSON.parse(json).terraform.backend]).toEqual([
      [],
      { gcs: { bucket: 'my-state', prefix: 'research' } },
    ]);
  });
});
