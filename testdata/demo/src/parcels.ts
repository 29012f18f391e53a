export const isLate = (due: number, now: number) => now > due;
