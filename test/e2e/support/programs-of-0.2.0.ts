/** The programs behind fixtures/released/0.2.0. Neither they nor the fixtures may change. */
import { PROGRAMS as EARLIER } from './programs-of-1c35071';
import type { RecordedProgram } from './recording';

export const PROGRAMS: Record<string, RecordedProgram> = {
  'cloud-tpu': {
    ...EARLIER['capacity-options'],
    build(library, stack) {
      EARLIER['capacity-options'].build(library, stack);
      new library.TpuVm(stack, 'precious', {
        acceleratorType: 'v6e-8',
        zone: 'us-east1-d',
        allowReplacement: false,
      });
    },
  },
  gke: EARLIER.gke,
};
