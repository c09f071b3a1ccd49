/** How the library's figure must compare with the alternative's. */
export type Target = { timesBetter: number } | { atMostTimes: number } | { atMostMore: number };

const round = (value: number) => Number(value.toPrecision(3));

export function printHeader(): void {
  console.log("| Work | Library | Against | Its figure | Result | Target | Met |\n|---|---|---|---|---|---|---|");
}

/** Prints one row of a Markdown table. */
export function report(
  work: string,
  unit: string,
  ours: number,
  against: string,
  theirs: number,
  target: Target,
): void {
  const [result, wanted, met] =
    "timesBetter" in target
      ? [`${round(theirs / ours)} times less`, `${target.timesBetter} times less`, theirs / ours >= target.timesBetter]
      : "atMostTimes" in target
        ? [`${round(ours / theirs)} times`, `at most ${target.atMostTimes} times`, ours / theirs <= target.atMostTimes]
        : [
            `${round(ours - theirs)} ${unit} more`,
            `at most ${target.atMostMore} ${unit} more`,
            ours - theirs <= target.atMostMore,
          ];
  const cells = [
    work,
    `${round(ours)} ${unit}`,
    against,
    `${round(theirs)} ${unit}`,
    result,
    wanted,
    met ? "yes" : "no",
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
