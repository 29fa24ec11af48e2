/** Takes the place of valibot and its converter in one bundle, to show what they add to a cold start. */
const nothing = () => ({});

export {
  nothing as array,
  nothing as boolean,
  nothing as custom,
  nothing as description,
  nothing as integer,
  nothing as literal,
  nothing as looseObject,
  nothing as metadata,
  nothing as minValue,
  nothing as never,
  nothing as nullable,
  nothing as nullish,
  nothing as number,
  nothing as object,
  nothing as optional,
  nothing as picklist,
  nothing as pipe,
  nothing as safeParse,
  nothing as strictObject,
  nothing as string,
  nothing as toJsonSchema,
  nothing as tuple,
  nothing as union,
  nothing as variant,
};
