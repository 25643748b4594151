// Time axes hold seconds since 1970, and are labelled here on the household's clock. Plotly's own date axes know no
// zones, so they would fold the hour that the clocks repeat onto itself.

const DAY_S = 86400;
const STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 10800, 21600, 43200, DAY_S, 2 * DAY_S, 7 * DAY_S, 14 * DAY_S];
const STEPS_MONTHS = [1, 2, 3, 6, 12, 24, 60, 240, 1200];
const MONTH_S = 30.44 * DAY_S;
const DAY = { day: "numeric", month: "short" };
const MINUTE = { hour: "2-digit", minute: "2-digit" };
const SECOND = { ...MINUTE, second: "2-digit" };

export function clock(timeZone) {
  const writer = (parts, locale = "en-GB") => {
    const format = new Intl.DateTimeFormat(locale, { timeZone, ...parts });
    return (second) => format.format(1000 * second);
  };
  const [day, minute, second, month, full, iso] = [
    writer(DAY),
    writer(MINUTE),
    writer(SECOND),
    writer({ month: "short", year: "numeric" }),
    writer({ weekday: "short", ...DAY, year: "numeric", ...SECOND }),
    writer({ dateStyle: "short", timeStyle: "medium" }, "sv-SE"),
  ];
  const offset = (at) => Date.parse(`${iso(at).replace(" ", "T")}Z`) / 1000 - Math.floor(at);
  const fromWall = (wall) => wall - offset(wall - offset(wall));

  /** Ticks at round times, reaching past both ends so that a drag never runs out of them. */
  function axis(start, end, widthPx) {
    const span = end - start;
    const least = (span * 75) / Math.max(widthPx - 60, 150);
    const step = STEPS_S.find((each) => each >= least);
    const tickvals = [];
    if (step) {
      const shift = offset(start);
      const monday = step >= 7 * DAY_S ? 4 * DAY_S : 0;
      for (let wall = Math.floor((start - span + shift) / step) * step + monday; wall < end + span + shift; wall += step) {
        tickvals.push(step > 3600 ? fromWall(wall) : wall - shift);
      }
    } else {
      const months = STEPS_MONTHS.find((each) => each * MONTH_S >= least) ?? STEPS_MONTHS.at(-1);
      for (let n = Math.floor((start - span) / MONTH_S / months) * months; n * MONTH_S < end + span; n += months) {
        tickvals.push(fromWall(Date.UTC(1970, n) / 1000));
      }
    }
    const label = (at) => (!step ? month : step < 60 ? second : step >= DAY_S || minute(at) === "00:00" ? day : minute)(at);
    return { type: "linear", range: [start, end], tickvals, ticktext: tickvals.map(label), tickangle: 0 };
  }

  /** The hour of the day on the clock, with its fraction. */
  const hour = (at) => (((at + offset(at)) % DAY_S) + DAY_S) % DAY_S / 3600;

  return { axis, full, hour };
}

export function duration(seconds) {
  const [size, unit] = [[DAY_S, "days"], [3600, "h"], [60, "min"]].find(([each]) => seconds >= 2 * each) ?? [1, "s"];
  return `${Math.round(seconds / size)} ${unit}`;
}
