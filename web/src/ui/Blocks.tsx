// The words and tables of an answer, laid out as survsim gives them.
import { earlier, state } from "../asking";
import type { Block } from "../python/replies";
import { change, openTrial, question } from "../work";

export function Blocks({ blocks }: { blocks: Block[] }) {
  return (
    <>
      {blocks.map((block, at) => (
        <One key={at} block={block} />
      ))}
    </>
  );
}

function One({ block }: { block: Block }) {
  switch (block.type) {
    case "words":
      return (
        <div class="words">
          {block.lines.map((line, at) => (
            <p key={at} class={line.startsWith("- ") ? "item" : undefined}>
              {line.replace(/^- /, "")}
            </p>
          ))}
        </div>
      );
    case "verbatim":
      return <pre>{block.text}</pre>;
    case "group":
      return (
        <div class="finding">
          <Blocks blocks={block.blocks} />
        </div>
      );
    case "table":
      return <Table columns={block.columns} />;
    case "offer":
      return (
        <button type="button" class="plain" disabled={state.value !== "done"} onClick={() => takeUp(block)}>
          {block.label}
        </button>
      );
    case "log":
      return <Log {...block} />;
  }
}

function takeUp({ text, pins }: Extract<Block, { type: "offer" }>) {
  if (pins) return openTrial(text, pins);
  earlier.value = [...earlier.value, question.value.text];
  change({ text, tool: "odds" });
}

function Table({ columns }: Pick<Extract<Block, { type: "table" }>, "columns">) {
  const look = (numeric: boolean) => (numeric ? "figure" : undefined);
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ cells, numeric }, at) => (
              <th key={at} scope="col" class={look(numeric)}>
                {cells[0]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {columns[0]?.cells.slice(1).map((_, row) => (
            <tr key={row}>
              {columns.map(({ cells, numeric }, at) => (
                <td key={at} class={look(numeric)}>
                  {cells[row + 1]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Log({ opening, days, ending }: Extract<Block, { type: "log" }>) {
  return (
    <div class="log">
      <p class="lead">{opening}</p>
      {days.map(({ heading, lines }) => (
        <section key={heading}>
          <h3>{heading}</h3>
          {lines.map(([hour, who, text, kind], at) => (
            <p key={at} data-kind={kind}>
              <span class="hour">{hour}</span>
              <span>
                {who && <b>{who}: </b>}
                {text}
              </span>
            </p>
          ))}
        </section>
      ))}
      <p class="lead">{ending}</p>
    </div>
  );
}
