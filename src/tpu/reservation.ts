import { expressionOver } from '../terraform/expressions';
import { isKnown } from '../terraform/tokens';

export const RESERVATION_KEY = 'compute.googleapis.com/reservation-name';

/** Compute Engine takes a reservation's bare name, or `projects/P/reservations/N` for a shared one, never a zone. */
export function reservationValue(reservation: string, project: string | undefined): string {
  if (!isKnown(reservation)) {
    return expressionOver(
      reservation,
      (operand) =>
        `replace(replace(${operand}, "/^.*/projects//", "projects/"), "/(zones|locations)/[^/]+/reservations/", "reservations")`,
    );
  }
  const [, owner, rest] =
    /^(?:projects\/([^/]+)\/)?(?:(?:zones|locations)\/[^/]+\/)?reservations\/(.+)$/.exec(reservation) ?? [];
  if (rest === undefined) return reservation;
  return owner === undefined || owner === project ? rest : `projects/${owner}/reservations/${rest}`;
}

const NAME_IN_PATH = '^(?:(?:.*/)?reservations/)?([^/]+)';

/** The reservation's own name, without its project, zone and block. A token is left as it is. */
export const reservationNameIn = (path: string): string => new RegExp(NAME_IN_PATH).exec(path)?.[1] ?? path;

/** The same, which Terraform works out if only it will know the path. */
export function bareReservationName(reservation: string): string {
  return isKnown(reservation)
    ? reservationNameIn(reservation)
    : expressionOver(reservation, (operand) => `regex("${NAME_IN_PATH}", ${operand})[0]`);
}
