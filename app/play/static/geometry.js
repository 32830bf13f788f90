// Points and directions on the pitch, as [x, y] in cm. Angles are in degrees, anticlockwise.

export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
export const along = (from, way, distance) => [from[0] + way[0] * distance, from[1] + way[1] * distance];
export const length = (vector) => Math.hypot(...vector);
export const unit = (vector) => along([0, 0], vector, 1 / (length(vector) || 1));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const heading = (degrees) => [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
export const degreesOf = ([x, y]) => (Math.atan2(y, x) * 180) / Math.PI;
/** The same angle, from 0 up to 360. */
export const withinTurn = (degrees) => ((degrees % 360) + 360) % 360;
export const spotOf = (piece) => [piece.x, piece.y];
