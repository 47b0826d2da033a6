/** The features' own state: for each class, one instance, made when it is first asked for. */
export function partsOf<Owner>(owner: Owner): <Part>(Class: new (owner: Owner) => Part) => Part {
  const parts = new Map<unknown, unknown>();
  return <Part>(Class: new (owner: Owner) => Part) => {
    if (!parts.has(Class)) parts.set(Class, new Class(owner));
    return parts.get(Class) as Part;
  };
}
