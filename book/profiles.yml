{quick: {}, standard: {}, paper: {}}
