import type { Language, Step } from './language';
import { type StackSettings, STARTERS } from './starters';

type Template = keyof typeof STARTERS;

/** From a project that is installed: a rehearsal, the login, and the real deploy. */
export function stepsToDeploy(
  template: Template,
  { cdktf, command }: Language,
  { state, project }: StackSettings,
): Step[] {
  const inProject = project ? ` --project=${project}` : '';
  const steps: (Step | false | undefined)[] = [
    template === 'run' && [`${command} rehearse train`, 'runs the job here, through a preemption'],
    STARTERS[template].route === 'cloud-tpu' && [
      `${command} emulator -- ${cdktf} deploy`,
      'deploys to an emulator',
    ],
    ['gcloud auth application-default login', 'logs in'],
    state && [`gcloud storage buckets create gs://${state.bucket}${inProject}`, 'unless it exists'],
    [`${command} doctor`, 'says what would stop the deploy'],
    [`${cdktf} deploy`, `bills until \`${cdktf} destroy\``],
    template === 'run' &&
      !state && [`${command} keep`, 'outlasts preemptions, and releases the TPU at the end'],
  ];
  return steps.filter((step): step is Step => Boolean(step));
}
