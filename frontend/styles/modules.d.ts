// build.ts imports the style sheet as text.
declare module "*.css" {
  const text: string;
  export default text;
}
